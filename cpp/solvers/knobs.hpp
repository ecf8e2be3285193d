// Temporary: tuning constants that an experiment can set.
#pragma once
#include <cstdio>
#include <map>
#include <string>
inline std::map<std::string, double>& knobs() { static std::map<std::string, double> m; return m; }
inline int& knob_epoch() { static int e = 1; return e; }
#define knob(name, fallback) ([]() -> double { static int seen = 0; static double v = fallback; if (seen != knob_epoch()) { auto it_ = knobs().find(name); v = it_ == knobs().end() ? (fallback) : it_->second; seen = knob_epoch(); } return v; }())
