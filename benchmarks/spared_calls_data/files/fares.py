"""Fare rules."""

CHILD_AGE_LIMIT = 12
PEAK_MONTHS = (6, 7, 8)


def base_fare(route, vehicle):
    """The fare before discounts, in cents."""
    fare = route.distance_km * 35
    return fare + vehicle.length_m * 420 if vehicle else fare


def group_discount(passengers):
    """Groups of ten or more get 15% off."""
    return 0.15 if len(passengers) >= 10 else 0.0


def peak_surcharge(departure):
    """Summer weekends cost a quarter more."""
    return 0.25 if departure.month in PEAK_MONTHS and departure.weekday() >= 5 else 0.0


def round_fare(cents):
    """Kiosks take no coins under ten cents."""
    return round(cents / 10) * 10
