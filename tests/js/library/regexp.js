show(
  () => /(z)((a+)?(b+)?(c))*/.exec("zaacbbbcac"),
  () => [/(a*)*/.exec("b"), /(a*)b\1+/.exec("baaaac"), /(?:a*?)*/.exec("aa"), /(a|ab)(c|bcd)(d*)/.exec("abcd")],
  () => [/(?=(a+))a*b\1/.exec("baaabac"), /(.*?)a(?!(a+)b\2c)\2(.*)/.exec("baaabaac")],
  () => [/a{2,3}?/.exec("aaaa"), /(ab){2}/.exec("ababab"), /a{,2}/.exec("a{,2}"), /(?:a|b){0}c/.exec("c")],
  () => [/^b$/m.test("a\r\nb\u2028"), /^b/.test("a\nb"), /a.b/.test("a\nb"), /[^]/.test("\n"), /[]/.test("a")],
  () => [/\u00b5/i.test("\u039c"), /\u017f/i.test("s"), /[^k]/i.test("K"), /[\u0430-\u044f]/i.test("\u0416")],
  () => [/\cJ\0\x41\101\8/.test("\n\0AA8"), /[\b]/.test("\b"), /[\w-a]/.test("-"), /\bis\B/.exec("this isle").index],
  () => ["(", "a**", "[b-a]", "a{2,1}", "\\", ")", "(?x)"].map((source) => outcome(() => new RegExp(source))),
  () => ["gg", "x"].map((flags) => outcome(() => new RegExp("a", flags))),
  () => [new RegExp(""), new RegExp("/[/]\n\\\n", "mig"), new RegExp(/a/g, "i"), RegExp.prototype.toString()],
  () => { const r = /a/g; return [r.test("aa"), r.lastIndex, r.test("aa"), r.test("aa"), r.lastIndex]; },
  () => { const r = /a/y; r.lastIndex = 1; return [r.test("ba"), r.test("baba"), "a,b".split(/,/y)]; },
  () => Object.freeze(/a/g).exec("a"),
  () => { const m = /b(x)?/.exec("abc"); return [m, m.index, m.input, Object.keys(m)]; },
  () => ["a1b22".match(/\d+/g), "ab".match(/x/g), "ab".match(/(?:)/g), "a.b".match("."), "ab".search(/b/g)],
  () => ["ab".replace(/(a)(x)?/, "$2|$1|$01|$10|$3|$0"), "ab".replace(/(?:)/g, "-"), "aXa".replace(/x/i, "\u20ac")],
  () => ((pattern) => "abcabc".replace(pattern, () => (pattern.compile("c", "g"), "X")))(/b/g),
  () => "a1b2".replace(/([a-z])(\d)/g, (all, letter, digit, at) => digit + letter.replace(/./, "<$&>") + at),
  () => ["A<B>b</B>".split(/<(\/)?([^<>]+)>/), "ab".split(/a*?/), "ab".split(/a*/), "".split(/x/), "".split(/(?:)/)],
  () => (/(b)(c)/.test("abcd"), [RegExp.$1, RegExp.$3, RegExp.lastMatch, RegExp.leftContext, RegExp.rightContext]),
  () => /^(?:a|b)*$/.test("ab".repeat(100000)),
  () => new RegExp("(".repeat(2000) + "a" + ")".repeat(2000)).exec("a").length
);

class Counting extends RegExp {
  exec(text) { this.calls = (this.calls | 0) + 1; return super.exec(text); }
}
const faked = (...results) => Object.assign(/x/g, { exec: () => results.shift() || null });

show(
  () => ((m) => [{ ...m.groups }, m.indices, { ...m.indices.groups }])(/(?<year>\d{4})-(?<\u{3c0}>x)?/d.exec("in 2025-")),
  () => ["ab", "ba"].map((text) => ({ ...text.match(/(?<n>a)b|b(?<n>a)/).groups })),
  () => ["(?<n>a)(?<n>b)", "(?<n>a)\\k<m>", "(?<1>a)", "(?<=a)*", "(?i-i:a)", "(?-:a)"].map((source) => outcome(() => new RegExp(source))),
  () => ["{", "\\-", "\\p{Nope}", "[\\d-a]", "\\u{110000}", "\\2()", "\\p{RGI_Emoji}"].map((source) => outcome(() => new RegExp(source, "u"))),
  () => ["[a&&b--c]", "[(]", "[^\\q{ab}]", "[a-c&&b]", "\\P{RGI_Emoji}", "[[a]"].map((source) => outcome(() => new RegExp(source, "v"))),
  () => [/(?i:a(?-i:b))c/.test("Abc"), /(?i:a(?-i:b))c/.test("ABc"), /(?i:a)+b/.exec("xaAb"), /(?<=\1(\w))x/.exec("abxbbx").index],
  () => [/^\p{RGI_Emoji}$/v.test("\u{1f468}\u200d\u{1f469}\u200d\u{1f467}"), /[\p{L}--\p{ASCII}]+/v.exec("na\xefve"), /\p{scx=Hira}/u.test("\u30fc")],
  () => ["\u{1f600}".split(/(?:)/u).length, "\u{1f600}".replace(/(?:)/gu, "-"), /\ude00/u.test("\u{1f600}"), /^.$/u.test("\u{1f600}")],
  () => ["ab".replace(/(?<x>a)/, "$<x>$<y>|$<x"), "ab".replace(/a/, "$<x>"), "ab".replace(/(?<x>b)/g, (...all) => all.length + all.pop().x)],
  () => "a1b2".replace(/(\d)/g, () => RegExp.$1),
  () => [Array.from("a1b22".matchAll(/\d+/g), (m) => m.index), outcome(() => "".matchAll(/a/)), [..."aa".matchAll("a")].length],
  () => { const r = new Counting("a", "g"); return ["aba".replace(r, "-"), "aba".match(r), "ba".search(r), "bab".split(r), r.calls]; },
  () => "abcdef".replace(faked({ 0: "cd", 1: 7, length: 2, index: 2, groups: { g: 8 } }, { 0: "a", index: 0 }), "[$&$1$<g>$']"),
  () => ["match", "matchAll", "replace", "search", "split"].map((name) => "s"[name]({ [Symbol[name]]: (...all) => all }, 1)),
  () => { const { exec } = RegExp.prototype; RegExp.prototype.exec = () => null; try { return ["a".replace(/a/, ""), /a/.test("a")]; } finally { RegExp.prototype.exec = exec; } },
  () => ["/a/".startsWith(Object.assign(/a/, { [Symbol.match]: false })), RegExp({ source: "b", flags: "y", [Symbol.match]: true }), /a/dgimsvy.flags],
  () => [RegExp.escape("1a.b-c d\n\u2028\ud800\u{1f600}"), outcome(() => RegExp.escape(1))]
);

// Patterns whose matches must hold a row of letters, on texts of both widths and of many lengths.
{
  let seed = 1, digest = 0;
  const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const patterns = [/abc/g, /a/g, /b?ab/g, /(^|[^a])ca(b|c)/g, /[ab]*cca/g, /(?:ab)+c/g, /(?:ab)*c/g, /a(?=bc)/g, /(?<=ab)c/g,
    /.ab/gu, /..c/gu, /aBc/gi, /ab|ca/g, /(a)b\1c/g, /abcabcabcabcab?/g, /ab/y, /ab$/gm, /(?!ab)..cb/g, /(?:){2}a/g];
  for (let i = 0; i < 400; i++) {
    const letters = ["a", "b", "c", "abc", "\n", ...(i & 1 ? ["\ud83d\ude00", "\u0161"] : [])];
    const text = Array.from({ length: below(50) }, () => letters[below(letters.length)]).join("");
    const part = text.substr(below(20), 1 + below(i % 8 ? 4 : 40));
    const all = patterns.map((pattern) => text.replace(pattern, "<$&>")) + text.indexOf(part, below(9)) +
      text.lastIndexOf(part) + "abcabcabcabcabcabca".indexOf(part) + text.split(part).length;
    for (let k = 0; k < all.length; k++) digest = (digest * 31 + all.charCodeAt(k)) | 0;
  }
  print(digest);
}
