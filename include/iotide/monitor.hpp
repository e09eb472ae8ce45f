/* monitor.hpp: a monitor that lasts as long as its scope. It needs C++11. */
#ifndef IOTIDE_MONITOR_HPP
#define IOTIDE_MONITOR_HPP

#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

#include "iotide/monitor.h"

namespace iotide
{

using Summary = iotide_io_summary;

inline std::string report(const Summary &summary, bool all_rows = false)
{
    char text[IOTIDE_TEXT_SIZE];
    iotide_io_summary_report(&summary, all_rows ? IOTIDE_REPORT_ALL_ROWS : 0, text, sizeof text);
    return text;
}

inline std::string to_json(const Summary &summary)
{
    char text[IOTIDE_TEXT_SIZE];
    iotide_io_summary_json(&summary, text, sizeof text);
    return text;
}

class SummaryMonitor
{
  public:
    using Callback = std::function<void(const Summary &)>;

    /* `at_end` gets the totals on destruction, and must not throw. */
    explicit SummaryMonitor(Callback at_end = nullptr,
                            const iotide_monitor_options *options = nullptr)
        : at_end_(std::move(at_end))
    {
        iotide_reason reason;
        if (iotide_monitor_create(options, &monitor_, &reason) < 0)
            throw std::runtime_error(reason.text);
    }

    SummaryMonitor(const SummaryMonitor &) = delete;
    SummaryMonitor &operator=(const SummaryMonitor &) = delete;

    ~SummaryMonitor()
    {
        stop();
        if (at_end_)
            at_end_(get());
        iotide_monitor_destroy(monitor_);
    }

    Summary get() const
    {
        Summary summary;
        iotide_monitor_get(monitor_, &summary);
        return summary;
    }

    Summary since(const Summary &before) const
    {
        Summary interval;
        iotide_reason reason;
        if (iotide_monitor_since(monitor_, &before, &interval, &reason) < 0)
            throw std::invalid_argument(reason.text);
        return interval;
    }

    void reset()
    {
        iotide_monitor_reset(monitor_, nullptr);
    }

    void stop()
    {
        iotide_monitor_stop(monitor_);
    }

  private:
    Callback at_end_;
    iotide_monitor *monitor_ = nullptr;
};

} // namespace iotide

#endif
