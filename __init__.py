"""What Hermes loads after `hermes plugins install`. The plugin itself is in `kernel/` and `features/`."""


def register(ctx: object) -> None:
    from .bootstrap import handover  # not at the top: pytest imports this file too, outside any package

    handover.register(ctx)
