"""Choosing what a summary shows: one table of weights, one scorer and one packer."""
