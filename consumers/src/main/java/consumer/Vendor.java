package consumer;

import org.springframework.stereotype.Component;

@Component
public class Vendor {

    public String ping() {
        return "pong";
    }
}
