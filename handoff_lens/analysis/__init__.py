"""What can be learnt from captured requests alone, whichever framework sent them."""
