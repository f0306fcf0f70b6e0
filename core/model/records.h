// How the plain structs of the public surface are stored in a snapshot.
#pragma once

#include "core/anomaly/alert.h"
#include "core/base/archive.h"
#include "core/forecast/forecast.h"
#include "core/model/config.h"

namespace engram {

// A config or settings that were read must still be validated.
void PersistRecord(Archive& archive, Config& config);
void PersistRecord(Archive& archive, Settings& settings);
void PersistRecord(Archive& archive, Forecast& forecast);
void PersistRecord(Archive& archive, Alert& alert);

}  // namespace engram
