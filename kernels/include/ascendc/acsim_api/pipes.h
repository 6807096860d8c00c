#pragma once

#include "layout.h"
#include "queue.h"
#include "scalar.h"
#include "sync.h"
