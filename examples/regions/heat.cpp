// heat.cpp: a rod cools, and is saved every ten steps.
//
//   c++ heat.cpp -liotide -o heat
#include <iotide.h>

#include <fstream>
#include <string>
#include <vector>

static void diffuse(std::vector<double> &rod)
{
    IOTIDE_FUNCTION();
    for (size_t i = 1; i + 1 < rod.size(); i++)
        rod[i] += 0.25 * (rod[i - 1] - 2 * rod[i] + rod[i + 1]);
}

static void save(const std::vector<double> &rod, const std::string &purpose)
{
    iotide::region guard(purpose);
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open("rod.bin", std::ios::binary);
    file.write(reinterpret_cast<const char *>(rod.data()), rod.size() * sizeof rod[0]);
}

int main()
{
    std::vector<double> rod;
    {
        IOTIDE_PHASE("setup");
        rod.assign(1 << 16, 100);
        rod.front() = rod.back() = 0;
    }
    iotide_metadata_uint("cells", rod.size());

    IOTIDE_LOOP("steps");
    for (int step = 0; step < 50; step++) {
        iotide_iteration_begin(step);
        diffuse(rod);
        if (step % 10 == 9)
            save(rod, "checkpoint");
    }
}
