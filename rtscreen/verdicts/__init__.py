"""Turns scores into a verdict, and decides whether validation supports ("grounds") either."""
