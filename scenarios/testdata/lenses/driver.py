"""Logs in with one of Lenses' Python clients, and calls the methods that it is told to.

Usage: driver.py PACKAGE URL USER PASSWORD
Each line read is [method, arguments...]. Each line written is {result, printed} or {error}.
"""

import contextlib
import io
import json
import sys
import traceback
import types

package, url, user, password = sys.argv[1:]
if package == "lensesio":
    from lensesio.lenses import main

    client = main(auth_type="basic", url=url, username=user, password=password)
else:
    # The client always imports it, but a login by password never uses it.
    sys.modules["kerberos"] = types.ModuleType("kerberos")
    from lenses_python.lenses import lenses

    client = lenses(url, user, password)


def plain(value):
    return value.to_dict("list") if hasattr(value, "to_dict") else repr(value)


for line in sys.stdin:
    method, *arguments = json.loads(line)
    try:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            answer = {"result": getattr(client, method)(*arguments), "printed": printed.getvalue()}
    except Exception:
        answer = {"error": traceback.format_exc()}
    print(json.dumps(answer, default=plain, separators=(",", ":")), flush=True)
