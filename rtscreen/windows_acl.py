"""Private files on Windows, where `chmod` cannot keep other users out."""

import sys

if sys.platform == "win32":
    import ctypes
    import functools
    from ctypes import byref, wintypes
    from pathlib import Path

    _THIS_PROCESS, _TOKEN_USER = wintypes.HANDLE(-4), 1
    _PROTECTED_DACL = wintypes.DWORD(0x80000004)  # replaces the list, and inherits nothing
    _NO_ACLS = (1, 50)  # how a file system without permissions, such as FAT, answers
    _advapi = ctypes.WinDLL("advapi32", use_last_error=True)

    def _check(succeeded: int) -> None:
        if not succeeded:
            raise ctypes.WinError(ctypes.get_last_error())

    @functools.cache
    def _descriptor() -> ctypes.c_void_p:
        """Allow this user, the system and administrators, here and in all that is made inside."""
        token, size, user = (ctypes.c_void_p * 32)(), wintypes.DWORD(), wintypes.LPWSTR()
        room = ctypes.sizeof(token)
        _check(_advapi.GetTokenInformation(_THIS_PROCESS, _TOKEN_USER, token, room, byref(size)))
        _check(_advapi.ConvertSidToStringSidW(ctypes.c_void_p(token[0]), byref(user)))
        rules = "D:P" + "".join(f"(A;OICI;FA;;;{who})" for who in (user.value, "SY", "BA"))
        parse = _advapi.ConvertStringSecurityDescriptorToSecurityDescriptorW
        _check(parse(rules, 1, byref(descriptor := ctypes.c_void_p()), None))
        return descriptor

    def restrict(path: Path) -> None:
        if not _advapi.SetFileSecurityW(str(path), _PROTECTED_DACL, _descriptor()):
            code = ctypes.get_last_error()
            if code not in _NO_ACLS:
                cause = ctypes.FormatError(code).rstrip(".")
                raise OSError(0, f"it cannot be made private ({cause})", str(path), code)
