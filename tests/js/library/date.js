// Runs with the time zone of New York.
const iso = (date) => new Date(date).toJSON();
show(
  () => [0, -1, 951782400000, 8.64e15, -8.64e15, 8.64e15 + 1, -62198755200000].map(iso),
  () => [Date.UTC(99), Date.UTC(2000, -1, 0, 25), Date.UTC(1900, 1, 29), Date.UTC(), Date.UTC(2000, 1e10)].map(iso),
  () => ["2020", "2020-02", "2020-02-03", "2020-02-03T04:05", "2020-02-03T04:05:06.78912+05:30", "+012345-01-01"].map(iso),
  () => ["2020-13-01", "2020-01-01T24:00:01Z", "2020-01-01T24:00Z", "-000000-01-01T00:00Z", "", "soon"].map(iso),
  () => ["Dec 25, 1995", "25 December 95 1:30 PM PST", "Mon, 25 Dec 1995 13:30:00 +0430", "12/25/1995 0:05"].map(iso),
  () => ["1995/12/25", "1995-12-25 13:30:00", "1995-12-25 13:30:00Z", "1995-1-2", "December 1995"].map(iso),
  () => [new Date(2021, 2, 14, 2, 30), new Date(2021, 2, 14, 12), new Date(2021, 10, 7, 1, 30), new Date(2021, 10, 7, 2)].map(iso),
  () => [new Date(2021, 0).getTimezoneOffset(), new Date(2021, 6).getTimezoneOffset(), new Date(NaN).getDay()],
  () => { const d = new Date(1e12); return [d.getFullYear(), d.getMonth(), d.getDate(), d.getDay(), d.getHours(), d.getUTCHours()]; },
  () => { const d = new Date(1e12); return [d.toString().split(" (")[0], d.toDateString(), d.toUTCString(), d.toLocaleDateString()]; },
  () => { const d = new Date(1e12); return [d.toString(), d.toUTCString(), d.toISOString()].map(Date.parse); },
  () => { const d = new Date(2020, 0, 31); return [d.setMonth(1), d.setUTCHours(1, 2, 3, 4, 5), d.setSeconds()].map(iso); },
  () => [new Date(NaN).setFullYear(2000), new Date(NaN).setMonth(1), String(new Date(NaN)), JSON.stringify(new Date(NaN))],
  () => [typeof (new Date(0) + 1), new Date(5) - 1, typeof Date()]
);

{
  let changes = "", last = 0;
  for (let hour = 0; hour < 9000; hour++) {
    const offset = new Date(Date.UTC(2021, 0, 1, hour)).getTimezoneOffset();
    if (offset !== last) changes += ` ${hour}:${(last = offset)}`;
  }
  print(changes);
}
