"""What the pages share: the header, the toolbar, what is selected and its results."""
