"""A Cortex service over TLS on loopback, as Emotiv documents its protocol."""

import json
import logging
import ssl
import threading
import time

import trustme
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.support.emulation import STEP_UV, Ticker, counts

CLIENT, SECRET, TOKEN = "client-4711", "secret-0815", "token-1234"
EPOC = tuple("AF3 F7 F3 FC5 T7 P7 O1 O2 P8 T8 FC6 F4 F8 AF4".split())  # noqa: SIM905
INSIGHT = ("AF3", "T7", "Pz", "T8", "AF4")


class Refusal(Exception):
    pass


class Cortex:
    """It refuses whatever is asked out of order. Tests set its public fields to stage a fault."""

    def __init__(self, folder, headset="EPOCX-1A2B", sensors=EPOC, sfreq=128, host="localhost"):
        self.headsets, self.sensors, self.sfreq = [headset], sensors, sfreq
        self.status, self.visible, self.wiring = "discovered", False, None
        self.approvals_to_wait = self.handshakes_to_break = 0
        self.quota, self.terms_accepted = 1, True
        self.activations, self._active = 0, False
        self.virtual, self.triggers = [], {}  # headsets' names; a code for each sample's number
        self.errors = {}  # by method, or by stream
        self.connect_warning = 104
        self.no_contact, self.interpolated, self.marker_at = (), range(0), None
        self.calls, self.outbox = [], []
        self.ticker = Ticker(sfreq)
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(host).configure_cert(context)
        authority.cert_pem.write_to_path(folder / "rootCA.pem")
        silent = logging.Logger("server", logging.CRITICAL + 1)
        self._server = serve(
            self._serve, "127.0.0.1", 0, ssl=context, logger=silent, process_request=self._admit
        )
        self.port = str(self._server.socket.getsockname()[1])
        self.environment = {
            "EMOTIV_CLIENT_ID": CLIENT,
            "EMOTIV_CLIENT_SECRET": SECRET,
            "EMOTIV_CA_FILE": str(folder / "rootCA.pem"),
        }
        self._thread = threading.Thread(target=self._server.serve_forever, daemon=True)
        self._thread.start()

    def close(self):
        self._server.shutdown()
        self._thread.join()

    def _admit(self, socket, request):
        self.handshakes_to_break -= 1
        return socket.respond(503, "") if self.handshakes_to_break >= 0 else None

    def _serve(self, socket):
        sent = None
        try:
            while True:
                numbers = self.ticker.due()
                for number in numbers if sent is not None else ():
                    self.outbox += self._samples(number, sent)
                    sent += 1
                while self.outbox:
                    socket.send(json.dumps(self.outbox.pop(0)))
                try:
                    request = json.loads(socket.recv(0))
                except TimeoutError:
                    continue
                method, reply = request["method"], {"jsonrpc": "2.0", "id": request["id"]}
                self.calls.append(method)
                try:
                    reply["result"] = self._answer(method, request["params"])
                except Refusal as refusal:  # as a careless server might, it quotes the request
                    reply["error"] = {"code": refusal.args[0], "message": json.dumps(request)}
                self.outbox += [{"warning": {"code": 999, "message": "new"}}, reply]
                sent = {"subscribe": 0, "updateSession": None}.get(method, sent)
        except ConnectionClosed:
            self.outbox.clear()

    def _answer(self, method, params):
        def check(condition, code):
            if not condition:
                raise Refusal(code)

        def set_status(status):
            self._active = False
            if status == "active":
                check(self.quota > 0, -32019)
                self.quota -= 1
                self.activations, self._active = self.activations + 1, True

        check(method not in self.errors, self.errors.get(method))
        if method in ("requestAccess", "hasAccessRight", "authorize"):
            check((params["clientId"], params["clientSecret"]) == (CLIENT, SECRET), -32021)
        elif method in ("createSession", "subscribe", "updateSession"):
            check(params["cortexToken"] == TOKEN, -32014)
        match method, params.get("command"):
            case "requestAccess" | "hasAccessRight", _:
                self.approvals_to_wait -= 1
                return {"accessGranted": self.approvals_to_wait < 0}
            case "authorize", _:
                check(self.approvals_to_wait < 0, -32102)
                self.quota += params.get("debit", 0)
                return {"cortexToken": TOKEN} | (
                    {} if self.terms_accepted else {"warning": {"code": 6}}
                )
            case "queryHeadsets", _:
                about = {"status": self.status, "settings": {"eegRate": self.sfreq}}
                about["sensors"] = self.sensors
                if self.wiring and params.get("includeFlexMappings"):
                    about["flexMappings"] = {"mappings": self.wiring}
                names = [*self.virtual, *(self.headsets if self.visible else ())]
                return [{"id": name, "isVirtual": name in self.virtual} | about for name in names]
            case "controlDevice", "refresh":
                self.visible = True
                return {}
            case "controlDevice", "connect":
                if "FLEX" in params["headset"]:
                    self.wiring = params["mappings"]
                    self.sensors = [s for w, s in self.wiring.items() if w not in ("CMS", "DRL")]
                self.status = "connected" if self.connect_warning == 104 else "connecting"
                self.outbox.append({"warning": {"code": self.connect_warning, "message": {}}})
                return {}
            case "createSession", _:
                known = params["headset"] in (*self.headsets, *self.virtual)
                check(self.status == "connected" and known, -32004)
                set_status(params["status"])
                self.ticker.frozen.clear()
                return {"id": "session-1"}
            case "subscribe", _:
                check(params["session"] == "session-1", -32007)
                check(self._active, -32012)
                columns = {
                    "eeg": [
                        "COUNTER",
                        "INTERPOLATED",
                        *self.sensors,
                        "RAW_CQ",
                        "MARKER_HARDWARE",
                        "MARKERS",
                    ],
                    "dev": [
                        "Battery",
                        "Signal",
                        [*self.sensors[::-1], "OVERALL"],
                        "BatteryPercent",
                    ],
                }
                asked = params["streams"]
                return {
                    "success": [
                        {"streamName": s, "cols": columns[s]} for s in asked if s not in self.errors
                    ],
                    "failure": [
                        {"streamName": s, "code": self.errors[s]} for s in asked if s in self.errors
                    ],
                }
            case "updateSession", _:
                set_status(params["status"])
                return {}
        raise Refusal(-32601)

    def _samples(self, number, sent):
        values = (counts([number], len(self.sensors))[0] * STEP_UV).tolist()
        markers = [{"label": "eyes closed", "value": 7}] if sent == self.marker_at else []
        flags = [number % self.sfreq, int(sent in self.interpolated)]
        row = [*flags, *values, 0, self.triggers.get(sent, 0), markers]
        messages = [{"eeg": row, "sid": "session-1", "time": time.time()}]
        if sent % (self.sfreq // 2) == 3:
            contact = [0 if name in self.no_contact else 4 for name in self.sensors[::-1]]
            messages.append({"dev": [3, 1.0, [*contact, 100], 71], "sid": "session-1"})
        return messages
