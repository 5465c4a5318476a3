"""What an agent may see."""
