"""Tables as programs print them: aligned, drawn, delimited, or in blocks of keys and values."""
