"""Brief tool schemas and skill index, with manuals when they are needed."""

from hermes_switchyard import Feature

feature = Feature("Brief tool schemas and skill index, with manuals when they are needed.")
