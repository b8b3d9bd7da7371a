package io.github.concurrencylimiter.sample.demo;

import io.github.concurrencylimiter.sample.exports.ExportService;
import io.github.concurrencylimiter.sample.mail.MailService;
import io.github.concurrencylimiter.sample.quotes.QuoteService;
import io.github.concurrencylimiter.sample.reports.ReportService;
import io.github.concurrencylimiter.sample.shipping.CarrierClient;
import io.github.concurrencylimiter.sample.shop.ShopService;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** One way to load each of the sample's limiters. */
@Component
class Targets {

    private final List<Target> all;

    Targets(
            QuoteService quotes,
            ShopService shop,
            ExportService exports,
            ReportService reports,
            CarrierClient carrier,
            MailService mail,
            LimiterRegistry limiters) {
        all = List.of(
                new Target("quotes", work -> quotes.quote(work).reason()),
                Target.withoutFallback("database", shop::browse),
                Target.withoutFallback("exports", work -> exports.export("acme", work)),
                Target.withoutFallback("reports", work -> reports.build("acme", work)),
                Target.withoutFallback("carrier", carrier::rateCents),
                Target.withoutFallback("mail", mail::send),
                // Takes the route's limiter directly: a burst of real requests would use up the server's threads.
                Target.withoutFallback("search", work -> limiters.get("search").run(work::perform)));
    }

    Target limitedBy(String limiter) {
        return all.stream()
                .filter(target -> target.limiter().equals(limiter))
                .findFirst()
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.BAD_REQUEST,
                        "limiter must be one of "
                                + all.stream().map(Target::limiter).toList()));
    }
}
