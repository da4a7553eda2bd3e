"""The control group: conversations that pass whole, and how the others compare with them."""
