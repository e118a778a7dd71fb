"""What the engines that score every pair have in common: the scan, its correction, the edges."""
