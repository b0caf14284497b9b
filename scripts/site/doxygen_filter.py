"""Prints a header with its plain comments marked as documentation, for Doxygen.

A comment that has a paragraph to itself describes all the declarations in that paragraph.
Declarations whose comment starts with "Internal" are left out.
"""

import pathlib
import re
import sys

COMMENTED_CODE = re.compile(
    r"^(?P<comment>(?P<indent> *)//.*\n(?:(?P=indent)//.*\n)*)"
    r"(?:\n(?=(?P=indent)\w))?"  # A comment that heads a section.
    r"(?P<code>(?:(?P=indent) *[^\s/].*\n)*)",
    re.MULTILINE,
)


def marked(comment: str) -> str:
    comment = re.sub(r"//   (?!- )", "//       ", comment)  # Markdown indents code further.
    return re.sub(r"(?m)^( *)//", r"\1///", comment)


def documented(match: re.Match[str]) -> str:
    comment, indent, code = match["comment"], match["indent"], match["code"]
    is_whole = code.count("{") == code.count("}")
    if not code or (is_whole and "// Internal" in comment):
        return ""
    before, after = match.string[: match.start()], match.string[match.end() :]
    is_paragraph = before.endswith(("\n\n", ":\n")) and not after.startswith(f"{indent}//")
    if not (is_whole and is_paragraph):
        return marked(comment) + code
    declarations = re.split(rf"(?<=[;}}]\n)(?={indent}[^\s}}])", code)
    names = dict.fromkeys(
        name for each in declarations for name in re.findall(r"\b(?!PADDLET_)(\w+)\(", each)[:1]
    )
    if len(names) in (2, 3):  # Such a comment may take them in turn.
        comment = f"{indent}// {', '.join(names)}:\n{comment}"
    return "".join(marked(comment) + each for each in declarations)


def main() -> None:
    text = pathlib.Path(sys.argv[1]).read_text()
    text = re.sub(r"/\*(\w+)\*/", r"\1", text)  # The names of unused parameters.
    text = re.sub(r"(?s)/\*(.*?) \*/", lambda c: "//" + c[1].replace("\n *", "\n//"), text)
    text = re.sub(r"// NOLINT.*", "", text)
    introduction = re.match(r"(//.*\n)*", text)[0]
    body = re.sub(r"(?<=[;,]) +// ", " ///< ", text.removeprefix(introduction))
    print(f"/// @file\n{marked(introduction)}\n{COMMENTED_CODE.sub(documented, body)}")


if __name__ == "__main__":
    main()
