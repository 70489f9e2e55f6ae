"""Marks the provider's prompt cache where and for as long as it pays."""

from hermes_switchyard import Feature

feature = Feature("Marks the provider's prompt cache where and for as long as it pays.")
