"""What every screen is built from: users' text, fields, and the address."""
