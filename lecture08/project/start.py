"""`lecture08 project DIR`: write model.py and tune.py."""

from pathlib import Path

from lecture08.errors import write_and_tell, writing
from lecture08.files import catalogue
from lecture08.show import sentences
from lecture08.show.sentences import Text

TEMPLATES = {
    "model.py": catalogue.FOLDER / "digits.py",
    "tune.py": Path(__file__).with_name("tune.py"),
}


def in_chinese(code: str) -> str:
    for english, chinese in sentences.load("comments_zh").items():
        code = code.replace(english, chinese)
    return code


def write_files(folder: Path, lang: str) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, template in TEMPLATES.items():
            code = template.read_text("utf-8")
            write_and_tell(folder / name, (in_chinese(code) if lang == "zh" else code).encode())
    print(Text(lang, "project")("next_steps", folder=str(folder)))
