def expand(text): return text
