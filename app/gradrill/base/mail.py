"""Email, where a server for it is configured."""

import smtplib
import ssl
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from email.errors import MessageError
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, parseaddr
from urllib.parse import unquote

from gradrill.base.settings import Settings

# Takes the address, the subject and the text.
Send = Callable[[str, str, str], None]

# Starts an encoded word, which the email package decodes in any header that it is given.
_ENCODED = "=?"


class Undeliverable(Exception):
    """Sending it again would do no good."""


class Deferred(OSError):
    """This message may go later, and others may go now. Any other OSError stops them all."""


@contextmanager
def mailing(settings: Settings) -> Iterator[Send]:
    """Messages share a connection until one fails, which may have left it in any state."""
    server: smtplib.SMTP | None = None
    connection = ExitStack()

    def hang_up() -> None:
        nonlocal server
        server = None
        with suppress(OSError):
            connection.close()

    def send(to: str, subject: str, text: str) -> None:
        nonlocal server
        message = _message(settings, to, subject, text)
        server = server or connection.enter_context(_connected(settings))
        try:
            server.send_message(message, to_addrs=[to])
        except OSError as error:
            hang_up()
            raise _failure(error) from None

    try:
        yield send
    finally:
        hang_up()


def trouble(settings: Settings) -> str:
    """Why no message could go just now, if that is so. This sends none."""
    try:
        with _connected(settings, seconds=3) as server:
            server.ehlo_or_helo_if_needed()
            code, _ = server.mail(parseaddr(_sender(settings))[1])
    except smtplib.SMTPAuthenticationError:
        return "The mail server refuses the user name or password in GRADRILL_SMTP_URL."
    except (ssl.SSLError, smtplib.SMTPNotSupportedError):
        return "The mail server does not offer TLS with a valid certificate, or takes no log-in."
    except (OSError, UnicodeError):
        return "The mail server cannot be reached."
    return "" if code == 250 else "The mail server refuses the sender, GRADRILL_MAIL_FROM."


@contextmanager
def _connected(settings: Settings, seconds: float = 20) -> Iterator[smtplib.SMTP]:
    url, tls = settings.smtp_url, ssl.create_default_context()
    assert url
    host = (url.host or "").strip("[]")
    with (
        smtplib.SMTP_SSL(host, url.port or 465, timeout=seconds, context=tls)
        if url.scheme == "smtps"
        else smtplib.SMTP(host, url.port or 587, timeout=seconds)
    ) as server:
        # Every message has a secret link in it, so only a relay on this machine goes without TLS.
        if url.scheme == "smtp" and host not in ("localhost", "127.0.0.1", "::1"):
            server.starttls(context=tls)
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
        yield server


def _failure(error: OSError) -> Exception:
    match error:
        case smtplib.SMTPNotSupportedError():
            return Undeliverable("Email cannot be sent to this address.")
        case smtplib.SMTPRecipientsRefused() if min(error.recipients.values())[0] >= 500:
            return Undeliverable("The mail server refused this address.")
        case smtplib.SMTPDataError() if error.smtp_code >= 500:
            return Undeliverable("The mail server refused this message.")
        case smtplib.SMTPSenderRefused():
            return error
    return Deferred()


def _message(settings: Settings, to: str, subject: str, text: str) -> EmailMessage:
    message = EmailMessage(SMTP.clone(refold_source="none"))
    message["From"] = _sender(settings)
    message["To"] = _recipient(to)
    message.set_raw("Subject", _as_text(subject))
    message["Date"] = formatdate()
    message["Message-ID"] = make_msgid(domain=settings.url.host)
    message.set_content(text, cte="quoted-printable")
    return message


def _sender(settings: Settings) -> str:
    return settings.mail_from or f"Gradrill <gradrill@{settings.url.host}>"


def _recipient(typed: str) -> Address:
    """One address, and only if it is read just as it was typed."""
    with suppress(ValueError, IndexError, MessageError):
        if _ENCODED not in typed and (address := Address(addr_spec=typed)).addr_spec == typed:
            return address
    raise Undeliverable("Email cannot be sent to this address.")


def _as_text(subject: str) -> str:
    """Encoded so that a reader, who decodes it once, gets these very characters."""
    line = " ".join(subject.split())
    is_plain = line.isascii() and line.isprintable() and _ENCODED not in line
    return Header(line, "us-ascii" if is_plain else "utf-8", 76, "Subject").encode()
