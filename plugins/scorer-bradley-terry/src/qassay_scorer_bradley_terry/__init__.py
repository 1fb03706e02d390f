"""Rates agents on races by a Bradley-Terry fit."""
