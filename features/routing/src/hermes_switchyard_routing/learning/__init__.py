"""What routing learns on the device, from corrections and from the skills that the model opens."""
