"""Carries out steps and turns pages."""
