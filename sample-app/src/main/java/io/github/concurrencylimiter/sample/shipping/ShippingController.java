package io.github.concurrencylimiter.sample.shipping;

import io.github.concurrencylimiter.sample.RequestValues;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ShippingController {

    private final CarrierClient carrier;

    ShippingController(CarrierClient carrier) {
        this.carrier = carrier;
    }

    @GetMapping("/shipping-rate")
    Rate rate(@RequestParam(defaultValue = "0") int workMillis) throws InterruptedException {
        return new Rate(carrier.rateCents(RequestValues.work(workMillis)));
    }

    record Rate(int rateCents) {}
}
