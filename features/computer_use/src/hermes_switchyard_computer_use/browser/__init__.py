"""A page in a throwaway Chromium context as a surface."""
