"""Sends the newsletter."""

import smtplib
import time

SMTP_PORT = 587
MAX_RECIPIENTS = 250
BOUNCE_THRESHOLD = 0.04
SENDER = "news@shop.example"


class SuppressedError(Exception):
    """The address asked not to be contacted."""


def is_valid_address(address):
    return "@" in address and len(address) <= 254


def chunk(items, size=MAX_RECIPIENTS):
    return [items[i : i + size] for i in range(0, len(items), size)]


class Mailer:
    def __init__(self, host, timeout=45, use_tls=True):
        self.host = host
        self.timeout = timeout
        self.use_tls = use_tls
        self.blocked = set()

    def send(self, address, body):
        if address in self.blocked:
            raise SuppressedError(address)
        for attempt in range(3):
            try:
                return self._deliver(address, body)
            except smtplib.SMTPServerDisconnected:
                time.sleep(5 * attempt)
        return None

    def unsubscribe_link(self, address):
        return f"https://shop.example/leave?who={address}"

    def _deliver(self, address, body):
        with smtplib.SMTP(self.host, SMTP_PORT, timeout=self.timeout) as smtp:
            smtp.sendmail(SENDER, address, body)

    def purge_old_reports(self, reports):
        cutoff = time.time() - 86400 * 60
        return [r for r in reports if r.created > cutoff]
