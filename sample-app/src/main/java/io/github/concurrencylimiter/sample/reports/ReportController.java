package io.github.concurrencylimiter.sample.reports;

import io.github.concurrencylimiter.sample.RequestValues;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ReportController {

    private final ReportService reports;

    ReportController(ReportService reports) {
        this.reports = reports;
    }

    // Take a real tenant from the authenticated user: a caller who may choose the key may choose a fresh share.
    @GetMapping("/reports")
    Report report(@RequestParam String tenant, @RequestParam(defaultValue = "0") int workMillis)
            throws InterruptedException {
        return reports.build(RequestValues.text("tenant", tenant), RequestValues.work(workMillis));
    }
}
