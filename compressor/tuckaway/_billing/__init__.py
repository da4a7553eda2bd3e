"""What a request costs: prices, and the rules of the providers' prompt caches."""
