"""The studies that tools/validate runs, and what they share."""
