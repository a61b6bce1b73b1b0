surely_stage(report STAGES compare LIBRARIES nlohmann_json::nlohmann_json)
