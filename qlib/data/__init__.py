"""Corpora and file readers."""
