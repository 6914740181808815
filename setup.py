"""Hands the package's metadata in settings.ini to setuptools."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_namespace_packages, setup

parser = ConfigParser()
parser.read("settings.ini", encoding="utf-8")
settings = parser["DEFAULT"]

setup(
    description=settings["description"],
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    author=settings["author"],
    license_expression=settings["license"],
    keywords=settings["keywords"].split(),
    packages=find_namespace_packages(include=["prescient_nb*"], exclude=["*.__pycache__"]),
    package_data={"prescient_nb": settings["package_data"].split()},
    install_requires=settings["requirements"].split(),
    extras_require={
        key.removeprefix("extra_"): value.split()
        for key, value in settings.items()
        if key.startswith("extra_")
    },
    entry_points={
        "console_scripts": settings["console_scripts"].split(),
        "nbdev": ["prescient-nb=prescient_nb._modidx:d"],
    },
)
