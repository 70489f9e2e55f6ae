"""The record of every decision: written off the turn's path, kept in SQLite, summed as it arrives."""
