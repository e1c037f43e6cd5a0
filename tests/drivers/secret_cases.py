"""The labelled secrets and look-alikes in `cases/`, and how they are scored."""

import json
import random
import re
import string

from support import rows

_ALPHABETS = {
    "": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "U": string.ascii_uppercase + "234567",
    "d": string.digits,
}
_PEM_LINE = re.compile("-----[A-Z ]+-----")
_BASE = {"isError": True, "errorCategory": "other", "isRetryable": False, "message": "It failed"}


class Case:
    """A row. `<20>` stands for 20 made-up characters, and «...» marks what must not be sent."""

    def __init__(self, row):
        self.secret, self.written = row["secret"], json.dumps(row["value"], ensure_ascii=False)
        self.still_wrong = row.get("still_wrong", False)
        text = re.sub(r"<([hUd]?)(\d+)>", self._filler, self.written)
        self.hidden = [_PEM_LINE.sub("", each) for each in re.findall("«(.*?)»", text)]
        self.harmless = re.sub("«.*?»", " ", text)
        self.value = json.loads(re.sub("[«»]", "", text))
        self.envelope = _BASE | {"partial_results": [self.value]}

    def _filler(self, mark):
        chance = random.Random(self.written + mark[0])
        return "".join(chance.choices(_ALPHABETS[mark[1]], k=int(mark[2])))

    def is_right(self, text):
        """Whether no six characters of a secret were sent, or else whether nothing was changed."""
        (sent,) = json.loads(text)["partial_results"]
        if not self.secret:
            return sent == self.value
        pieces = (each[at : at + 6] for each in self.hidden for at in range(max(len(each) - 5, 1)))
        sent = json.dumps(sent, ensure_ascii=False)
        return not any(piece in sent and piece not in self.harmless for piece in pieces)


CASES = list(map(Case, rows("secrets.jsonl")))
