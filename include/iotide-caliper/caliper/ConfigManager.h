/* ConfigManager.h: the C++ form of cali-manager.h. Copies of a manager are the same manager. */
#ifndef IOTIDE_CALIPER_CONFIG_MANAGER_H
#define IOTIDE_CALIPER_CONFIG_MANAGER_H

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cali-manager.h"

namespace cali
{

class ConfigManager
{
  public:
    typedef std::map<std::string, std::string> argmap_t;

    IOTIDE_LOCAL ConfigManager() : manager(cali_ConfigManager_new(new cali_ConfigManager), destroy)
    {
    }
    IOTIDE_LOCAL explicit ConfigManager(const char *config) : ConfigManager()
    {
        add(config);
    }
    IOTIDE_LOCAL ~ConfigManager()
    {
    }

    IOTIDE_LOCAL bool add(const char *config)
    {
        cali_ConfigManager_add(manager.get(), config);
        return !error();
    }
    IOTIDE_LOCAL bool add(const char *config, argmap_t &extras)
    {
        iotide_cali_add_with_extras(manager.get(), config, take_extra, &extras);
        return !error();
    }
    IOTIDE_LOCAL void add_config_spec(const char *spec)
    {
        cali_ConfigManager_add_config_spec(manager.get(), spec);
    }
    IOTIDE_LOCAL void add_option_spec(const char *spec)
    {
        cali_ConfigManager_add_option_spec(manager.get(), spec);
    }
    IOTIDE_LOCAL void set_default_parameter(const char *option, const char *value)
    {
        cali_ConfigManager_set_default_parameter(manager.get(), option, value);
    }
    IOTIDE_LOCAL void set_default_parameter_for_config(const char *recipe, const char *option,
                                                       const char *value)
    {
        cali_ConfigManager_set_default_parameter_for_config(manager.get(), recipe, option, value);
    }

    IOTIDE_LOCAL bool error() const
    {
        return cali_ConfigManager_error(manager.get());
    }
    IOTIDE_LOCAL std::string error_msg() const
    {
        cali_SHROUD_array text;
        cali_ConfigManager_error_msg_bufferify(manager.get(), &text);
        return take_text(text);
    }

    IOTIDE_LOCAL void start()
    {
        cali_ConfigManager_start(manager.get());
    }
    IOTIDE_LOCAL void stop()
    {
        cali_ConfigManager_stop(manager.get());
    }
    IOTIDE_LOCAL void flush()
    {
        cali_ConfigManager_flush(manager.get());
    }

    /* What is wrong with the string; empty if nothing is. */
    IOTIDE_LOCAL static std::string check_config_string(const char *config,
                                                        bool with_extras = false)
    {
        ConfigManager trial;
        argmap_t extras;
        return (with_extras ? trial.add(config, extras) : trial.add(config)) ? ""
                                                                             : trial.error_msg();
    }
    IOTIDE_LOCAL std::string check(const char *config, bool with_extras = false) const
    {
        return check_config_string(config, with_extras);
    }

    IOTIDE_LOCAL static std::vector<std::string> available_configs()
    {
        std::vector<std::string> names;
        while (const char *name = iotide_cali_recipe_name(names.size()))
            names.push_back(name);
        return names;
    }
    IOTIDE_LOCAL std::vector<std::string> available_config_specs() const
    {
        return available_configs();
    }
    IOTIDE_LOCAL std::string get_description_for_spec(const char *recipe) const
    {
        return describe(recipe, false);
    }
    IOTIDE_LOCAL std::string get_documentation_for_spec(const char *recipe) const
    {
        return describe(recipe, true);
    }
    IOTIDE_LOCAL static std::vector<std::string> get_config_docstrings()
    {
        std::vector<std::string> texts = available_configs();
        for (std::string &text : texts)
            text = describe(text.c_str(), true);
        return texts;
    }

  private:
    IOTIDE_LOCAL static void destroy(cali_ConfigManager *unused)
    {
        cali_ConfigManager_delete(unused);
        delete unused;
    }
    IOTIDE_LOCAL static void take_extra(void *extras, const char *key, const char *value)
    {
        (*static_cast<argmap_t *>(extras))[key] = value;
    }
    IOTIDE_LOCAL static std::string take_text(cali_SHROUD_array &text)
    {
        std::string copy(text.addr.ccharp);
        cali_SHROUD_memory_destructor(&text.cxx);
        return copy;
    }
    IOTIDE_LOCAL static std::string describe(const char *recipe, bool in_full)
    {
        cali_SHROUD_array text;
        iotide_cali_describe(recipe, in_full, &text);
        return take_text(text);
    }

    std::shared_ptr<cali_ConfigManager> manager;
};

} // namespace cali

#endif
