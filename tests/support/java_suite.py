"""A red run as allure-java writes one with Selenide: long names, shared causes, screenshots and links."""

import json
import time
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from tests.support.results import EPOCH, result, write

PACKAGE = "com.example.shop.tests.regression"
RUNNER = """\
\tat java.base/jdk.internal.reflect.NativeMethodAccessorImpl.invoke0(Native Method)
\tat java.base/java.lang.reflect.Method.invoke(Method.java:568)
\tat org.junit.platform.commons.util.ReflectionUtils.invokeMethod(ReflectionUtils.java:728)
\tat org.junit.jupiter.engine.execution.MethodInvocation.proceed(MethodInvocation.java:60)
"""
CARDS = ["Visa", "Mastercard", "AmericanExpress", "Discover", "UnionPay"]


def draw_screenshot(file):
    image = Image.new("RGB", (1280, 720), "#f5f6f8")
    draw = ImageDraw.Draw(image)
    font = ImageFont.load_default(44)
    draw.rectangle((0, 0, 1280, 96), "#1f3a5f")
    draw.text((40, 24), "Shop: checkout", "white", font)
    draw.rectangle((200, 160, 1080, 300), "#fde7e7", "#c62828", 6)
    draw.text((240, 205), "502 Bad Gateway", "#c62828", font)
    for top in (360, 470):
        draw.rectangle((200, top, 1080, top + 70), "white", "#aab", 3)
    image.save(file)


def failure(suite, method, exception, message, top_frames, cause="", step="press Pay"):
    own = f"\tat {PACKAGE}.{suite}.{method}({suite}.java:{20 + len(method)})\n"
    details = {"message": message, "trace": f"{exception}: {message}\n{top_frames}{own}{RUNNER}{cause}"}
    steps = [{"name": name, "status": "passed"} for name in ("open the shop", "fill the form")]
    steps.append({"name": step, "status": "failed", "statusDetails": details})
    return {"statusDetails": details, "steps": steps}


def missing_button(suite, method):
    message = "Element not found {.submit}\nExpected: visible\nTimeout: 4 s."
    frames = "\tat com.codeborne.selenide.impl.WebElementSource.checkCondition(WebElementSource.java:133)\n"
    frames += "\tat com.example.shop.pages.PayPage.submit(PayPage.java:41)\n"
    attachments = [
        {"name": "Page source", "type": "text/xml", "source": "page-attachment.xml"},
        {"name": "Screenshot", "type": "image/png", "source": "page-attachment.png"},
    ]
    links = [{"name": "SHOP-412", "type": "issue", "url": "https://issues.example.com/SHOP-412"}]
    fields = failure(suite, method, "com.codeborne.selenide.ex.ElementNotFound", message, frames)
    return fields | {"attachments": attachments, "links": links}


def unknown_host(suite, method, number):
    cause = "Caused by: java.net.UnknownHostException: pay.test\n\tat java.base/java.net.InetAddress.get(Inet.java:8)\n"
    frames = "\tat com.example.shop.api.Gateway.call(Gateway.java:77)\n"
    message = f"{['Refund', 'Receipt', 'Invoice'][number % 3]} of order {9100 + number} failed"
    fields = failure(suite, method, "java.lang.IllegalStateException", message, frames, cause, "call the gateway")
    return fields | {"attachments": [{"name": "Request", "type": "application/json", "source": "a-attachment.json"}]}


def tests():
    """Each with its class, its method, its statuses and what its failures have."""
    suite = "CheckoutPaymentMethodsRegressionTest"
    for card in CARDS:
        for ending in ("IsDeclined", "HasExpired"):
            method = f"shouldShowAnErrorMessageWhenThe{card}Card{ending}"
            yield suite, method, ["failed", "failed"], missing_button(suite, method)
    suite = "OrderManagementBackOfficeIntegrationTest"
    for number in range(5, 12):
        method = f"shouldRefundAnOrderOf{number}ItemsToTheOriginalPaymentMethod"
        yield suite, method, ["broken"], unknown_host(suite, method, number)
    suite = "ShoppingCartTotalsTest"
    message = "expected: <1500> but was: <1400>"
    wrong_total = failure(suite, "addsVat", "org.opentest4j.AssertionFailedError", message, "", step="check the total")
    yield suite, "addsVat", ["failed"], wrong_total
    for number in range(1, 27):
        method = f"shouldAdd{number}Items"
        yield suite, method, ["failed", "passed"] if number % 8 == 0 else ["passed"], missing_button(suite, method)


def write_java_suite(folder="results"):
    began = time.time() - EPOCH / 1000 - 2.5 * 3600
    documents = []
    for suite, method, statuses, fields in tests():
        labels = {"suite": f"{PACKAGE}.{suite}", "testClass": f"{PACKAGE}.{suite}", "framework": "junit-platform"}
        for status in statuses:
            at = began + 6 * len(documents)
            took = 900 if status == "passed" else 4300
            document = result(f"{method}()", status, at, took, labels=labels, fullName=f"{PACKAGE}.{suite}.{method}")
            documents.append(document if status == "passed" else document | fields)
    write(*documents, folder=folder)
    draw_screenshot(Path(folder, "page-attachment.png"))
    Path(folder, "page-attachment.xml").write_text(
        '<form id="pay">\n  <!-- no button -->\n  <input name="card"/>\n</form>'
    )
    Path(folder, "a-attachment.json").write_text(json.dumps({"order": 9105, "amount": "28.00", "refund": True}))
    return Path(folder)
