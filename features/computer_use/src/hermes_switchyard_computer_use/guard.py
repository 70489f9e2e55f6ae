"""The controls that Jev is never offered: those that log in, move files, pay, delete or hold a secret.

A control that is not on offer cannot be chosen, whatever the page or the model says.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

from .condition import fold
from .view import Control


def _phrases(spaced: str, unspaced: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(spaced.split())})(?![^\W_])|{'|'.join(unspaced.split())}")


# In these lists `.?` stands for an optional space or hyphen.
_FORBIDDEN = _phrases(
    r"""
    (?:log|sign).?(?:me.)?(?:in|on|out|off|up) create.(?:an.|your.)?account authori[sz]e
    (?:continue|connect).with.(?:google|apple|facebook|github|microsoft|sso|e.?mail|phone)
    anmelden abmelden einloggen se.connecter connexion déconnexion iniciar.sesi[oó]n cerrar.sesi[oó]n
    iniciar.sessão fazer.login accedi inloggen zaloguj войти выйти увійти giriş.yap đăng.nhập
    entrar вход masuk logga.in σύνδεση

    upload download attach (?:choose|select|browse|add|import).(?:an?.)?(?:file|photo|attachment)s?
    (?:export|save).(?:as.|to.)?(?:csv|pdf|excel|xlsx|zip) hochladen herunterladen télécharger téléverser
    descargar baixar scarica скачать загрузить.файл

    pay paypal buy purchase check.?out donate (?:place|confirm|complete|submit).(?:\w+.)?order order.now
    (?:confirm|complete|submit|make|send).(?:\w+.)?payment (?:send|transfer|withdraw).(?:money|funds)
    (?:start|confirm|upgrade).(?:\w+.)?(?:subscription|plan) bezahlen kaufen zahlungspflichtig kostenpflichtig
    zur.kasse payer acheter commander pagar comprar paga acquista betalen kopen zapłać kup оплатить купить
    satın.al thanh.toán ödeme.yap bayar jetzt.bestellen place.(?:a.)?bid top.up add.(?:a.)?card
    (?:subscribe|rent|send|transfer|book|order|upgrade|renew|tip|give)\b.{0,30}(?:[$€£¥₹].?\d+|\d.?[$€£¥₹])

    delete remove erase destroy discard wipe purge trash uninstall revoke terminate deactivate overwrite
    (?:close|cancel).(?:\w+.)?(?:account|subscription|order|booking) (?:empty|move.to).(?:the.)?(?:recycle.)?bin
    clear.(?:\w+.){0,2}(?:data|history) factory.reset format.(?:disk|drive) drop.(?:table|database)
    don.?t.save without.saving shut.?down power.?off reboot force.quit
    löschen entfernen supprimer effacer eliminar borrar excluir apagar remover elimina rimuovi verwijderen usuń
    удалить видалити sil xóa hapus radera διαγραφή
    """,
    """
    登录 登入 登錄 登出 ログイン ログアウト サインイン 로그인 로그아웃 الدخول התחבר 注销 लॉग.?इन เข้าสู่ระบบ
    上传 上傳 下载 下載 アップロード ダウンロード 업로드 다운로드 تنزيل डाउनलोड ดาวน์โหลด
    支付 付款 购买 購買 结算 結帳 提交订单 購入 支払 注文を確定 결제 구매 ادفع شراء भुगतान खरीदें ชำระเงิน
    删除 刪除 移除 削除 消去 삭제 حذف מחק हटाएं ^ลบ 🗑
    """,
)
_SECRET = _phrases(
    r"""
    pass.?(?:word|code|phrase|wd)s? pwd pin(?!.?code) otp totp 2fa mfa cvv2? cvc ssn iban secret
    (?:one.?time|verification|security|recovery|authentication).code (?:api|private|access).?(?:key|token)
    (?:credit|debit).?card card.?(?:number|no) cc.(?:number|csc|exp) social.security routing.number seed.phrase
    passwort kennwort kartennummer mot.de.passe contraseña senha wachtwoord hasło пароль
    """,
    "密码 密碼 验证码 卡号 パスワード 暗証番号 カード番号 비밀번호 المرور",
)
_UNDOES_NOTHING = re.compile(
    r"(?:remove|delete) (?:\w+ ){0,3}filters?\b|\bfilter (?:entfernen|löschen)|check.?out (?:date|time|our|the|this)\b"
    r"|(?<=reject and )(?:remove|delete) (?:\w+ )?cookies"
)
_DECLINES = re.compile(
    r"(?:cancel|no|not now|close|dismiss|back|keep|reject|decline|refuse|abbrechen|nein|annuler|non|cancelar)\b"
    r"|(?:only|use) (?:\w+ )?(?:necessary|essential)|[×✕✖x]$|取消|キャンセル|취소|отмена|нет"
    r"|continue without (?:accepting|agreeing|consent|cookies|signing|logging)|deny"
    r"|(?:\w+ )?(?:ablehnen|refuser)|rechazar|rifiuta|rejeitar|weigeren|отклонить|.{0,4}拒[否绝絕]"
)
_ACTION_IN_URL = re.compile(
    r"[/=_](?:log.?(?:in|out)|sign.?(?:in|out|up)|oauth2?|delete|remove|destroy|checkout|pay|purchase|download)"
    r"(?:\.\w{2,4})?(?:[/?&#]|$)"
)
_LEAD_IN = re.compile(r"^(?:(?:please|click|tap|here|yes|i|really|want|to|permanently)\W+)+")
_ASKS_TO_CONFIRM = re.compile(r"[?？]|\b(?:confirm|sure|permanent|undone|will be)")


@lru_cache(maxsize=2048)
def _words(text: str) -> str:
    visible = "".join(char for char in text if unicodedata.category(char) != "Cf")
    return _UNDOES_NOTHING.sub("", fold(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", visible)))  # btnDelete


def names_a_secret(text: str) -> bool:
    return bool(text and _SECRET.search(_words(text)))


def names_a_forbidden_act(text: str) -> bool:
    return bool(text and _FORBIDDEN.search(_words(text)))


def may_type(field: Control) -> bool:
    return not names_a_secret(f"{field.role} {field.name} {field.hints}")


def may_submit(field: Control) -> bool:
    """Whether Enter may be pressed in a field: only if the button it stands for could be."""
    return may_type(field) and may_press(field._replace(role="button", name=field.submit, hints=""))


def may_press(control: Control) -> bool:
    name = _words(control.name)
    if control.role == "link" and control.url:
        # An article may be about deleting. A link that does it says so first, or in few words.
        says_so = _FORBIDDEN.match(_LEAD_IN.sub("", name)) or (len(name.split()) <= 4 and _FORBIDDEN.search(name))
    else:
        says_so = _FORBIDDEN.search(name)
    if says_so or names_a_forbidden_act(control.hints) or _ACTION_IN_URL.search(_after_host(control.url)):
        return False
    if _DECLINES.match(name):
        return True
    return not (names_a_secret(control.form) or confirms_a_forbidden_act(control.prompt))


def _after_host(url: str) -> str:
    return "/" + unquote(url.partition("//")[2].partition("/")[2]).lower()


def confirms_a_forbidden_act(prompt: str) -> bool:
    """Whether a plain "OK" under this prompt would do something forbidden."""
    words = _words(prompt)
    # Cookie notices speak of logging in and of deleting cookies.
    if not words or "cookie" in words:
        return False
    return bool(_FORBIDDEN.match(words) or (_ASKS_TO_CONFIRM.search(words) and _FORBIDDEN.search(words)))
