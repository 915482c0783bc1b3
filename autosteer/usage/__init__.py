"""Tokens and cost, and how much of a plan is used."""
