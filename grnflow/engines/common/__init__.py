"""What the engines share: the job, the scan over pairs, the family of tests and its power."""
