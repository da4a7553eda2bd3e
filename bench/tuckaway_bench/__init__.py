"""The benchmark behind `tuckaway bench`: tokens saved, weighed against answers kept. It exports nothing."""
