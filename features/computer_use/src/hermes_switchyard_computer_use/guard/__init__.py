"""What a step would do, judged on the device: before it is offered, and again when its requests leave the browser."""
