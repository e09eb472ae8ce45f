/* adiak.hpp: the C++ form of adiak.h. It needs C++11. */
#ifndef IOTIDE_ADIAK_HPP
#define IOTIDE_ADIAK_HPP

#include <sys/time.h>

#include <array>
#include <deque>
#include <list>
#include <set>
#include <string>
#include <tuple>
#include <type_traits>
#include <unordered_set>
#include <vector>

#include "adiak.h"

namespace adiak {
inline namespace iotide_1 {

struct date {
    unsigned long v;
    date(unsigned long seconds) : v(seconds) {}
    operator unsigned long() const { return v; }
};

template <char Kind> struct typed_text {
    std::string v;
    typed_text(std::string text) : v(text) {}
    typed_text(const char *text) : v(text) {}
    operator std::string() const { return v; }
    bool operator<(const typed_text &other) const { return v < other.v; }
};

typedef typed_text<'v'> version;
typedef typed_text<'p'> path;
typedef typed_text<'r'> catstring;
typedef typed_text<'j'> jsonstring;

struct iotide_value {
    std::string type, text;

    static iotide_value of(const std::string &text) { return {"string", text}; }
    static iotide_value of(const char *text) { return {"string", text ? text : ""}; }
    static iotide_value of(const version &text) { return {"version", text.v}; }
    static iotide_value of(const path &text) { return {"path", text.v}; }
    static iotide_value of(const catstring &text) { return {"catstring", text.v}; }
    static iotide_value of(const jsonstring &text) { return {"jsonstring", text.v}; }
    static iotide_value of(const date &when) { return {"date", std::to_string(when.v)}; }
    static iotide_value of(int number) { return {"int", std::to_string(number)}; }
    static iotide_value of(unsigned number) { return {"unsigned int", std::to_string(number)}; }
    static iotide_value of(long number) { return {"long", std::to_string(number)}; }
    static iotide_value of(unsigned long number) { return {"unsigned long", std::to_string(number)}; }
    static iotide_value of(long long number) { return {"long long", std::to_string(number)}; }
    static iotide_value of(unsigned long long number)
    {
        return {"unsigned long long", std::to_string(number)};
    }
    static iotide_value of(float number) { return real("double", number, true); }
    static iotide_value of(double number) { return real("double", number, false); }
    static iotide_value of(const struct timeval *span)
    {
        return real("timeval", static_cast<double>(span->tv_sec * 1000000 + span->tv_usec) / 1e6, false);
    }
    /* A container is a set if it has keys, and else a list. */
    template <typename Items, typename = typename Items::const_iterator>
    static iotide_value of(const Items &items)
    {
        bool is_set = has_keys<Items>(nullptr);
        iotide_value all = {"string", ""};
        const char *comma = "";
        for (const auto &item : items) {
            iotide_value one = of(item);
            all.type = one.type;
            all.text += comma + one.text;
            comma = ",";
        }
        return {(is_set ? "set of " : "list of ") + all.type,
                is_set ? "[" + all.text + "]" : "{" + all.text + "}"};
    }
    template <typename... Items> static iotide_value of(const std::tuple<Items...> &items)
    {
        iotide_value all = {"tuple of (", "("};
        add_members<0>(all, items, std::integral_constant<bool, sizeof...(Items) == 0>());
        return {all.type + ")", all.text + ")"};
    }

  private:
    static iotide_value real(const char *type, double number, bool is_float)
    {
        char text[32];
        iotide_adiak_format_real(number, is_float, text);
        return {type, text};
    }
    template <typename Items> static bool has_keys(typename Items::key_type *) { return true; }
    template <typename Items> static bool has_keys(...) { return false; }
    template <size_t Index, typename Tuple>
    static void add_members(iotide_value &, const Tuple &, std::true_type)
    {
    }
    template <size_t Index, typename Tuple>
    static void add_members(iotide_value &all, const Tuple &items, std::false_type)
    {
        iotide_value one = of(std::get<Index>(items));
        all.type += (Index ? ", " : "") + one.type;
        all.text += (Index ? "," : "") + one.text;
        add_members<Index + 1>(all, items,
                               std::integral_constant<bool, Index + 1 == std::tuple_size<Tuple>::value>());
    }
};

template <typename T>
bool value(std::string name, T given, int category = adiak_general, std::string = "")
{
    iotide_value one = iotide_value::of(given);
    return iotide_adiak_store(name.c_str(), category, one.type.c_str(), one.text.c_str()) == 0;
}

/* A range. With two ints it is the form above, whose third argument is a category. */
template <typename T, typename = typename std::enable_if<!std::is_same<T, int>::value>::type>
bool value(std::string name, T first, T last, int category = adiak_general, std::string = "")
{
    iotide_value from = iotide_value::of(first), to = iotide_value::of(last);
    return iotide_adiak_store(name.c_str(), category, ("range of " + from.type).c_str(),
                              (from.text + "-" + to.text).c_str()) == 0;
}

inline bool value(std::string name, int first, int last, int category, std::string = "")
{
    return value(name, static_cast<long>(first), static_cast<long>(last), category);
}

inline void init(void *communicator) { adiak_init(communicator); }
inline void fini() { adiak_fini(); }
inline bool flush(std::string location) { return adiak_flush(location.c_str()) == 0; }

#define IOTIDE_ADIAK_FACT(name, function) \
    inline bool name() { return adiak_##function() == 0; }
IOTIDE_ADIAK_FACT(adiakversion, adiakversion)
IOTIDE_ADIAK_FACT(clean, clean)
IOTIDE_ADIAK_FACT(clustername, clustername)
IOTIDE_ADIAK_FACT(cmdline, cmdline)
IOTIDE_ADIAK_FACT(collect_all, collect_all)
IOTIDE_ADIAK_FACT(cputime, cputime)
IOTIDE_ADIAK_FACT(executable, executable)
IOTIDE_ADIAK_FACT(executablepath, executablepath)
IOTIDE_ADIAK_FACT(hostlist, hostlist)
IOTIDE_ADIAK_FACT(hostname, hostname)
IOTIDE_ADIAK_FACT(jobsize, job_size)
IOTIDE_ADIAK_FACT(launchdate, launchdate)
IOTIDE_ADIAK_FACT(launchday, launchday)
IOTIDE_ADIAK_FACT(libraries, libraries)
IOTIDE_ADIAK_FACT(mpi_library, mpi_library)
IOTIDE_ADIAK_FACT(mpi_library_version, mpi_library_version)
IOTIDE_ADIAK_FACT(mpi_version, mpi_version)
IOTIDE_ADIAK_FACT(numhosts, num_hosts)
IOTIDE_ADIAK_FACT(systime, systime)
IOTIDE_ADIAK_FACT(uid, uid)
IOTIDE_ADIAK_FACT(user, user)
IOTIDE_ADIAK_FACT(walltime, walltime)
IOTIDE_ADIAK_FACT(workdir, workdir)
#undef IOTIDE_ADIAK_FACT

} // namespace iotide_1
} // namespace adiak

#endif
