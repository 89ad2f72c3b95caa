"""Connects to a Dask scheduler, or says why that cannot be done."""

import asyncio
import logging
import ssl
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import dask.config
from distributed import Client, Security, rpc
from distributed.comm.addressing import get_address_host_port
from distributed.comm.core import CommClosedError

from mill_common.errors import ArenaError, UsageError
from mill_common.files import exists

CONNECT_SECONDS = 10

_CA, _CERT, _KEY = "ca_file", "client.cert", "client.key"


@contextmanager
def connection(address: str) -> Iterator[Any]:
    """A client that is closed even if it never connects: else it hangs and complains at exit."""

    def without_traceback(record: logging.LogRecord) -> bool:
        return not record.exc_info  # what is fatal reaches us as an error too

    client: Any = Client.__new__(Client)
    # A logger's filter does not reach its children, so each of Dask's gets it.
    names = [name for name in [*logging.root.manager.loggerDict] if name.startswith("distributed.")]
    logs = [logging.getLogger(name) for name in names]
    for log in logs:
        log.addFilter(without_traceback)
    try:
        _connect(client, address)
        yield client
    finally:
        with suppress(Exception):
            client.close(timeout=5)
        for log in logs:
            log.removeFilter(without_traceback)


def _connect(client: Any, address: str) -> None:
    encrypted = address.startswith("tls://")
    try:
        get_address_host_port(address)
    except (ValueError, TypeError) as error:
        raise UsageError(f'cannot use the cluster address "{address}": {error}') from None
    try:
        client.__init__(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError, LookupError, AssertionError, RuntimeError, OSError) as error:
        if encrypted:
            _check_certificates()  # only now, since loading a key may ask for its password
        if not isinstance(error, OSError):
            _check_version(address)
            raise UsageError(f'cannot use the cluster address "{address}": {error}') from None
        raise ArenaError(
            f"cannot reach a Dask scheduler at {address}: {_cause(error, encrypted)}"
        ) from None


def _check_version(address: str) -> None:
    """Dask's releases do not understand each other, but all of them say which they are."""

    async def ask() -> str:
        security: Any = Security
        call: Any = rpc
        async with call(address, connection_args=security().get_connection_args("client")) as peer:
            return str((await peer.versions())["packages"]["distributed"])

    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own has a running loop
            theirs = thread.submit(asyncio.run, asyncio.wait_for(ask(), CONNECT_SECONDS)).result()
    except Exception:  # then the first error is the one to tell
        return
    if theirs != (ours := version("distributed")):
        raise ArenaError(
            f"the scheduler at {address} runs Dask {theirs}, and this machine has {ours}; install "
            f'the same version everywhere, as with: pip install "dask[distributed]=={ours}"'
        ) from None


def _cause(error: OSError, encrypted: bool) -> str:
    if encrypted and "certificate does not match" in str(error):
        return f"its certificate has expired or is not from the authority in {_variable(_CA)}"
    if isinstance(error, CommClosedError):  # the TLS alert that says why does not always arrive
        advice = "if it uses TLS, its address starts with tls://"
        if encrypted:
            advice = f"it may not trust the certificate in {_variable(_CERT)}"
        return f"it closed the connection; {advice}"
    return str(error)


def _check_certificates() -> None:
    """Names the setting whose file cannot be used, if there is one."""
    for setting in (_CA, _CERT, _KEY):
        given = _given(setting)
        if not given and setting != _KEY:  # the certificate's file may hold the key
            raise UsageError(f"a tls:// cluster needs certificates; set {_variable(setting)}")
        if given and not _is_pem(given) and not exists(Path(given)):
            raise UsageError(f"{_variable(setting)}: there is no file {given}")
    for setting in (_CA, _CERT):
        given = _given(setting)
        try:
            place = (None, None, given) if _is_pem(given) else (given, None, None)
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(*place)
        except OSError as error:
            problem = "it holds no certificate" if isinstance(error, ssl.SSLError) else error
            raise UsageError(f"{_variable(setting)}: {problem}") from None
    security: Any = Security
    try:
        security().get_connection_args("client")
    except ssl.SSLError:
        raise UsageError(
            f"set {_variable(_KEY)} to the key of the certificate in {_variable(_CERT)}"
        ) from None
    except OSError as error:
        raise UsageError(f"{_variable(_KEY)}: {error}") from None


def _given(setting: str) -> str:
    return str(dask.config.get(f"distributed.comm.tls.{setting}", None) or "")


def _is_pem(given: str) -> bool:
    """Dask takes a file's content in place of its path."""
    return "\n" in given


def _variable(setting: str) -> str:
    return "DASK_DISTRIBUTED__COMM__TLS__" + setting.upper().replace(".", "__")
