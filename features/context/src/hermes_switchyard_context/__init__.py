"""Output trimming, screening and a context governor."""
