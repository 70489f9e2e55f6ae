"""What was spent, on what, and what each feature saves."""

from hermes_switchyard import Feature

feature = Feature("What was spent, on what, and what each feature saves.")
