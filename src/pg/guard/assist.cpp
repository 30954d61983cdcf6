#include "pg/guard/assist.h"

#include "pg/process.h"

namespace senzing_tune::pg::guard {

constinit SharedArea<AssistState> assist_state("senzing_tune assist");

void publish_outlooks(const std::vector<core::guard::Outlook>& outlooks) {
  assist_state.update([&outlooks](AssistState& state) {
    state.outlooks.clear();
    for (const core::guard::Outlook& outlook : outlooks) state.outlooks.add(outlook);
    state.published_at = wall_clock();
  });
}

}  // namespace senzing_tune::pg::guard
