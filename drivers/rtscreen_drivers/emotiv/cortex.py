"""A connection to Emotiv's Cortex service: JSON-RPC over a verified websocket, on this machine."""

import contextlib
import logging
import os
import ssl
import time
from collections import deque
from itertools import count
from typing import Any

import msgspec

from rtscreen.errors import UserError
from rtscreen_drivers.link import Broken

PORT = 6868
CA_FILE = "EMOTIV_CA_FILE"
ANSWER = 30.0  # seconds; authorising goes through Emotiv's servers

_LICENCE = "Raw EEG needs a licence that covers it, and an app with EEG access; see emotiv.com."
_AGAIN = "Try again; if it persists, restart EMOTIV Launcher."
_ERRORS = {
    -32002: f"the licence is invalid. {_LICENCE}",
    -32003: "it cannot reach Emotiv's servers. The first authorisation needs the internet.",
    -32004: "the headset is unavailable. Switch it on, and connect it in EMOTIV Launcher.",
    -32005: "the headset has a session already. Close the other program that uses it.",
    -32006: f"the licence cannot activate a session. {_LICENCE}",
    -32007: f"the session is gone. {_AGAIN}",
    -32012: f"the session is not active. {_LICENCE}",
    -32014: f"the token is invalid. {_AGAIN}",
    -32015: f"the token has expired. {_AGAIN}",
    **dict.fromkeys((-32016, -32230, -32232), f"raw EEG is not available. {_LICENCE}"),
    -32019: "the licence has no sessions left. Renew it at emotiv.com.",
    -32021: "the credentials are wrong. Check EMOTIV_CLIENT_ID and EMOTIV_CLIENT_SECRET.",
    -32022: "the licence is in use on too many computers. Remove one at emotiv.com.",
    -32027: f"the app may not use this licence. {_LICENCE}",
    -32102: "the app is not approved. Approve it in EMOTIV Launcher.",
    -32142: "the app is unpublished, and works only for its creator. Create your own Cortex app.",
    **dict.fromkeys((-32601, -32602), "it does not know this request. Update EMOTIV Launcher."),
}


class Refused(UserError):
    """Cortex refused a request. Its own text is left out, since it may quote the credentials."""

    def __init__(self, what: str, code: int) -> None:
        why = _ERRORS.get(code, f"look that code up in Emotiv's Cortex manual. {_AGAIN}")
        super().__init__(f"Cortex refused {what} ({code:d}): {why}")
        self.code = code


def _connect(port: int, attempts: int = 3) -> Any:
    """Connect. Retry a handshake that fails, but not a closed port or a wrong certificate."""
    from websockets.exceptions import WebSocketException
    from websockets.sync.client import connect

    silent = logging.Logger("cortex", logging.CRITICAL + 1)  # at DEBUG it would log secrets
    try:
        return connect(
            f"wss://localhost:{port}",
            ssl=_trust(),
            proxy=None,
            logger=silent,
            compression=None,
            ping_interval=None,
            open_timeout=4,
            close_timeout=1,
            max_queue=None,
        )
    except (OSError, WebSocketException) as error:
        final = isinstance(error, ConnectionRefusedError | ssl.SSLCertVerificationError)
        if final or attempts == 1:
            raise
        return _connect(port, attempts - 1)


class Cortex:
    def __init__(self, port: int) -> None:
        from websockets.exceptions import WebSocketException

        self._closed = WebSocketException
        self._ids = count(1)
        self._unasked: deque[dict[str, Any]] = deque(maxlen=2**14)
        self._stack = contextlib.ExitStack()
        try:
            self._socket = self._stack.enter_context(_connect(port))
        except ssl.SSLCertVerificationError as error:
            raise UserError(
                f"the certificate on port {port} cannot be verified ({error.verify_message}). "
                f"Set {CA_FILE} to Emotiv's rootCA.pem, from its cortex-example repository."
            ) from error
        except (OSError, WebSocketException) as error:
            raise UserError(
                f"Cortex does not answer on port {port}. Start EMOTIV Launcher, and sign in."
            ) from error

    def call(self, method: str, *, patience: float = ANSWER, **params: object) -> Any:
        number, deadline = next(self._ids), time.monotonic() + patience
        request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        try:
            self._socket.send(msgspec.json.encode(request), text=True)
        except (self._closed, OSError) as error:
            raise Broken("Cortex has closed the connection.") from error
        while (left := deadline - time.monotonic()) > 0 and (message := self._receive(left)):
            if message.get("id") != number:
                self._unasked.append(message)
            elif "error" in message:
                raise Refused(method, message["error"]["code"])
            else:
                return message["result"]
        raise Broken(f"Cortex does not answer {method}.")

    def next(self, timeout: float) -> dict[str, Any] | None:
        """Return the next sample or warning, or None at `timeout`."""
        return self._unasked.popleft() if self._unasked else self._receive(timeout)

    def _receive(self, timeout: float) -> dict[str, Any] | None:
        try:
            return msgspec.json.decode(self._socket.recv(max(0, timeout)), type=dict[str, Any])
        except TimeoutError:
            return None
        except (self._closed, OSError) as error:
            raise Broken("Cortex has closed the connection.") from error
        except (msgspec.DecodeError, RecursionError) as error:
            raise Broken("Cortex sent something other than JSON-RPC.") from error

    def close(self) -> None:
        self._stack.close()


def _trust() -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=os.environ.get(CA_FILE) or None)
    except OSError as error:
        raise UserError(f"{CA_FILE} names no certificate file. Set it to rootCA.pem.") from error
    # Emotiv's root states no key usage, which Python 3.13 objects to. Chain and name are checked.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
