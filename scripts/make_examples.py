#!/usr/bin/env python3
"""Writes the made-up files of data/, from fixed seeds."""

from collections.abc import Iterator
from datetime import date, timedelta
from math import exp, log, pi, sin
from pathlib import Path
from random import Random


def sine(random: Random) -> Iterator[str]:
    yield "x,y"
    for x in sorted(round(random.random(), 3) for _ in range(30)):
        yield f"{x:.3f},{sin(2 * pi * x) + random.gauss(0, 0.25):.3f}"


def on_wave(random: Random, x: float) -> str:
    return f"{x:.3f},{sin(2 * pi * round(x, 3)) + random.gauss(0, 0.3):.3f}"


def wave(random: Random) -> Iterator[str]:
    yield "x,y"
    yield from (on_wave(random, k / 9) for k in range(10))


def wave_test(random: Random) -> Iterator[str]:
    yield "x,y"
    yield from (on_wave(random, random.random()) for _ in range(100))


def waves(random: Random) -> Iterator[str]:
    yield "set,x,y"
    for k in range(2500):
        yield f"{k // 25 + 1},{on_wave(random, random.random())}"


def two_inputs(random: Random) -> Iterator[str]:
    yield "x1,x2,y"
    for _ in range(40):
        a, b = round(random.gauss(0, 1), 3), round(random.gauss(0, 1), 3)
        y = 1 + 3 * a + 0.5 * b + random.gauss(0, 0.5)
        yield f"{a:.3f},{b:.3f},{y:.3f}"


def houses(random: Random) -> Iterator[str]:
    yield "area,rooms,age,district,price"
    per_metre = {"centre": 3.4, "harbour": 2.6, "hills": 2.1}
    for _ in range(300):
        district = random.choice(sorted(per_metre))
        area = round(random.lognormvariate(4.5, 0.35))
        rooms = max(1, round(area / 28 + random.gauss(0, 0.7)))
        age = random.randrange(100)
        wear = 0.9 * exp(-age / 18) + 0.3 * (age / 100) ** 2
        price = 40 + per_metre[district] * area + 90 * wear
        price += random.gauss(0, area / 5)
        yield f"{area},{rooms},{age},{district},{price:.0f}"


def stores(random: Random) -> Iterator[str]:
    yield "store,week,price,sales,returns"
    for store in range(1, 25):
        size, slope = random.gauss(0, 1), random.gauss(-20, 4)
        for week in range(1, 31):
            price = round(5 + 0.6 * size + random.gauss(0, 0.4), 2)
            sales = 200 + 30 * size + week + slope * (price - 5)
            sales += random.gauss(0, 6)
            returns = 4 * log(price) + random.gauss(0, 1)
            yield f"s{store:02},{week},{price},{sales:.0f},{returns:.1f}"


def visits(random: Random) -> Iterator[str]:
    yield "date,visits"
    drift = 0.0
    for day in range(1096):
        when = date(2022, 1, 1) + timedelta(day)
        drift = 0.85 * drift + random.gauss(0, 12)
        season = 60 * sin(2 * pi * day / 365.25) - 45 * (when.weekday() > 4)
        yield f"{when},{500 + 0.2 * day + season + drift:.0f}"


def loans(random: Random) -> Iterator[str]:
    yield "income,debt,age,purpose,repaid"
    risks = {"car": 0.0, "home": 0.6, "travel": -0.7}
    for _ in range(1000):
        income = round(random.lognormvariate(3.7, 0.4))
        debt, age = round(random.betavariate(2, 4), 2), random.randint(20, 75)
        purpose = random.choice(sorted(risks))
        odds = 3.4 + 0.8 * log(income / 40) - 5 * debt + risks[purpose]
        odds -= ((age - 50) / 18) ** 2
        repaid = random.random() < 1 / (1 + exp(-odds))
        yield f"{income},{debt},{age},{purpose},{'Yes' if repaid else 'No'}"


def claims(random: Random) -> Iterator[str]:
    yield "age,region,years,claims,cost"
    rates = {"city": 0.5, "coast": 0.3, "country": 0.2}
    for _ in range(800):
        age, region = random.randint(18, 80), random.choice(sorted(rates))
        years = round(random.uniform(0.5, 6), 1)
        rate = rates[region] * (1 + 2 * exp((18 - age) / 8))
        count, time = 0, random.expovariate(rate)
        while time < years:
            count, time = count + 1, time + random.expovariate(rate)
        cost = random.gammavariate(2, 300 * exp(age / 100))
        yield f"{age},{region},{years},{count},{round(cost) if count else ''}"


HOLIDAYS = {(1, 1): "New Year", (5, 1): "May Day", (12, 25): "Christmas"}


def holidays(random: Random) -> Iterator[str]:
    yield "date,name"
    for year in range(2022, 2026):
        for (month, day), name in HOLIDAYS.items():
            yield f"{date(year, month, day)},{name}"


def sales(random: Random) -> Iterator[str]:
    """The level wanders, so that the last days tell much of the next."""
    yield "date,sales"
    level = 0.0
    for count in range(1085):
        day = date(2022, 1, 1) + timedelta(count)
        level = 0.98 * level + random.gauss(0, 4)
        usual = 300 + level + (-20, -25, -10, 0, 40, 90, -75)[day.weekday()]
        usual -= 150 * ((day.month, day.day) in HOLIDAYS)
        yield f"{day},{round(usual + random.gauss(0, 15))}"


def reform(random: Random) -> Iterator[str]:
    """From 2015 on, it adds 1 more each year in half of the counties."""
    yield "county,year,treated,jobs"
    years = {year: random.gauss(0, 2) for year in range(2011, 2019)}
    for county in range(60):
        own, treated = random.gauss(50, 10), county % 2
        for year, common in years.items():
            own += random.gauss(0, 0.7)
            jobs = own + common + treated * max(year - 2014, 0)
            yield f"c{county + 1},{year},{treated},{jobs:.1f}"


def wages(random: Random) -> Iterator[str]:
    """A year of school adds 0.06. Ability adds to both, and is not recorded."""
    yield "distance,age,school,wage"
    for _ in range(1500):
        distance, age = round(random.uniform(0, 50)), random.randint(25, 60)
        ability = random.gauss(0, 1)
        school = round(14 - distance / 15 + 1.5 * ability + random.gauss(0, 1))
        usual = 1.8 + 0.06 * school + 0.01 * age + 0.2 * ability
        yield f"{distance},{age},{school},{exp(usual + random.gauss(0, 0.2)):.2f}"


if __name__ == "__main__":
    folder = Path(__file__).resolve().parents[1] / "data"
    seeds = {sine: 16, two_inputs: 1, houses: 1, stores: 1, visits: 1}
    seeds |= {loans: 1, claims: 1, holidays: 1, sales: 1, reform: 1, wages: 1}
    seeds |= {wave: 3, wave_test: 2, waves: 4}
    for lines, seed in seeds.items():
        text = "\n".join(lines(Random(seed))) + "\n"
        (folder / f"{lines.__name__}.csv").write_text(text)
