// usage: json [TURNS]. Parses damaged JSON, so that most turns throw through several frames.
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
using nlohmann::json;
int main(int argc, char **argv)
{
    const std::string good =
        R"({"a":[1,2.5,{"b":[true,null,"x\u00e9"]}],"c":{"d":{"e":[10,20,30]}}})";
    long ok = 0, parse = 0, range = 0, type = 0;
    unsigned s = 1;
    const int turns = argc > 1 ? std::atoi(argv[1]) : 30000;
    for (int i = 0; i < turns; i++) {
        std::string t = good;
        s = s * 1664525 + 1013904223;
        if (i % 4)
            t[(s >> 8) % t.size()] = "0123456789abcde\"[{"[(s >> 20) % 18];
        try {
            json j = json::parse(t);
            double v = j.at("c").at("d").at("e").at(i % 5).get<double>();
            ok += (v > 15) + (i % 7 ? 0 : j.at("a").get<int>());
        } catch (const json::parse_error &e) {
            parse += e.byte;
        } catch (const json::out_of_range &) {
            range++;
        } catch (const std::exception &) {
            type++;
        }
    }
    std::printf("%ld %ld %ld %ld\n", ok, parse, range, type);
}
